"""Other parsers, each as a script to time. They import nothing of ours."""
