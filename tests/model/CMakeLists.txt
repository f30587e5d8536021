bellows_add_test(model)
