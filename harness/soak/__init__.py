"""Random users against real servers and an engine that is killed now and then."""
