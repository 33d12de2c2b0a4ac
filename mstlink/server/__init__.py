"""`mstlink serve`: the parser over HTTP. It uses nothing of mstlink but the public interface."""
