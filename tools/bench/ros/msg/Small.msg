int64 sent_at
uint8[56] data
