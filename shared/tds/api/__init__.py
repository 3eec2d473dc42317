"""The public functions and classes. `public.py` names them all."""
