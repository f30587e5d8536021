bellows_add_test(control LINK bellows::testing)
