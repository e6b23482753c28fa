"""What only Windows needs. All but `accepting` can be imported there alone."""
