"""From episodes to procedures. Pure computation: nothing here reads or writes a store."""
