int64 sent_at
uint8[6220800] data
