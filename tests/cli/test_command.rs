//! test_command
