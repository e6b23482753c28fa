"""What only Windows needs. `api` and the modules that use it can be imported there alone."""
