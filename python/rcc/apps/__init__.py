"""Works with Notes, Messages and Fantastical. Each is imported only once its toolset is switched on."""
