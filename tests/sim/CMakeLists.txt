bellows_add_test(sim LINK bellows::sim)
