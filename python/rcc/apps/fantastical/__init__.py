"""Creates events through Fantastical's parser, and checks the result through EventKit."""
