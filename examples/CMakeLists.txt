bellows_add_program(stream_job SOURCES stream_job.cc LINK bellows::bellows)
# custom_strategy_test.cc is built against the installed package, by tests/package.
add_subdirectory(plumbing)
add_subdirectory(job_server)
add_subdirectory(gateway)
bellows_add_program(scheduler_loop SOURCES scheduler_loop.cc LINK bellows::core)
bellows_add_program(thread_pool SOURCES thread_pool.cc LINK bellows::bellows)
