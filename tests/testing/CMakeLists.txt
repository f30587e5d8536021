bellows_add_test(testing LINK bellows::testing)
