"""What people use today, each as fast as we know how to write it.

A peer checks its answer and returns microseconds a frame. It raises ImportError
where it is not installed.
"""
