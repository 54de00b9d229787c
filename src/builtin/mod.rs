//! The seam for built-in problems.
