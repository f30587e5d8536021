bellows_add_test(rules LINK rapidcheck rapidcheck_gtest)
