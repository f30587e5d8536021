if(TARGET bellows::kubernetes)
  bellows_add_program(kubernetes_scaler SOURCES kubernetes_scaler.cc LINK bellows::kubernetes)
endif()
