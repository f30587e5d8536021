bellows_add_test(base)
