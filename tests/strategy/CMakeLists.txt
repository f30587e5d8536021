bellows_add_test(strategy LINK bellows::testing bellows::sim)
