# Of fixed size, with an array that a loan does not initialise.
uint32 number 7
uint8[65536] pixels
bool is_last true
