bellows_add_test(hazards LINK bellows::testing)
