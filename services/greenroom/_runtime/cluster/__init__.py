"""The swarm on Ray. It is here, not in the simulation, because a worker wires a model client."""
