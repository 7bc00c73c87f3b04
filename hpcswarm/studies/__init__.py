"""Published results redone, and our own. Each module of a subfolder is one study: see `lab.Lab`."""
