"""Published results, redone. Each module of a subfolder is one study: see `lab.Lab`."""
