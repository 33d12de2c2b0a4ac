"""Whole jobs that use a model: building resources, reports and MSTParser's command line."""
