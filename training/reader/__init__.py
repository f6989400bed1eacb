"""Tuning the built-in reader. It needs the packages torch and onnx.

`chats` reads the questions, `near_misses` lays the field's ranking beside them, `network` is the model under
torch, `tuning` fits it, and `graph` writes the same model for ONNX Runtime.
"""
