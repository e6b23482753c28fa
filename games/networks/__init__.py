"""Small networks, both those of `zeitnot train --network` and the NNUEs: their files, and playing with them."""
