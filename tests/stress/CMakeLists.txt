bytepath_program_test(stress test_confined.py test_growth.py test_interrupts.py test_machines.py)
bytepath_guest_test(test_stress_in_guest.py)
