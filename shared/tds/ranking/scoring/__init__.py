"""The model, its file and its components, and the plug-ins."""
