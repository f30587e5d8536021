bellows_add_test(threads LINK bellows::testing)
