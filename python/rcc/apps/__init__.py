"""Notes, Messages and Fantastical. Nothing here is imported until its toolset is switched on."""
