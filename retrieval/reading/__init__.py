"""Short answers: plan the steps, gather evidence, read it, check the reply, and work out the result."""
