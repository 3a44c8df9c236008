"""A module for each folder of cfgs. Its docstring introduces the folder in the README."""
