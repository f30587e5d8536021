bellows_add_test(faults OPTIMIZED)
