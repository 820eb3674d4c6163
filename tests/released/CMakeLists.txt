bytepath_program_test(released test_released.py test_stored_files.py)
if(BYTEPATH_HAS_RDMA)
  bytepath_guest_test(test_released_in_guest.py)
endif()
