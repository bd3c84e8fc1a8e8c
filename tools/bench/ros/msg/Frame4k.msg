int64 sent_at
uint8[26542080] data
