"""Time to equal held-out quality: sca::relational against other factorization tools."""
