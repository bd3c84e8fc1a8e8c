// Reads and writes MCAP with its makers' code.
//
//     node makers.js read FILE     prints its messages and metadata as JSON
//     node makers.js write FILE    writes what the JSON on its input describes

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const { McapIndexedReader, McapStreamReader, McapWriter } = require("@mcap/core");
const { parse } = require("@foxglove/rosmsg");
const { MessageReader } = require("@foxglove/rosmsg2-serialization");

const filter = (program, ...options) => (input) =>
  execFileSync(program, options, { input, maxBuffer: 1 << 30 });
const decompressHandlers = { zstd: filter("zstd", "-dc"), lz4: filter("lz4", "-dc") };

function plain(_key, value) {
  if (typeof value === "bigint") return value.toString();
  if (typeof value === "number" && !Number.isFinite(value)) return String(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}

// The stream reader checks every checksum, and the indexed one every index.
async function read(path) {
  const bytes = fs.readFileSync(path);
  const stream = new McapStreamReader({ decompressHandlers, validateCrcs: true });
  stream.append(bytes);
  let streamed = 0;
  for (let record; (record = stream.nextRecord()); ) streamed += record.type === "Message";
  if (!stream.done()) throw new Error("the file has no end");

  const readable = {
    size: async () => BigInt(bytes.length),
    read: async (at, size) => bytes.subarray(Number(at), Number(at + size)),
  };
  const reader = await McapIndexedReader.Initialize({ readable, decompressHandlers });
  const messages = [];
  for await (const message of reader.readMessages({ validateCrcs: true })) {
    const channel = reader.channelsById.get(message.channelId);
    const schema = reader.schemasById.get(channel.schemaId);
    const text = schema && Buffer.from(schema.data).toString();
    let value = null;
    if (schema?.encoding === "ros2msg") {
      const decoder = new MessageReader(parse(text, { ros2: true }));
      value = decoder.readMessage(message.data);
      if (decoder.lastReadHadTrailingBytes()) throw new Error(`${channel.topic} has spare bytes`);
    }
    messages.push({
      ...message,
      ...channel,
      data: Buffer.from(message.data).toString("hex"),
      schema: schema && [schema.name, schema.encoding, text],
      value,
    });
  }
  if (streamed !== messages.length || BigInt(streamed) !== reader.statistics.messageCount)
    throw new Error("the index and the statistics do not suit the messages");
  const metadata = {};
  for await (const record of reader.readMetadata()) metadata[record.name] = record.metadata;
  console.log(JSON.stringify({ messages, metadata, chunks: reader.chunkIndexes.length }, plain));
}

// Each message is [topic, log time, hex]. The rest goes to the writer as its options.
async function write(path, { messages, compression, ...options }) {
  const parts = [];
  let position = 0n;
  const writable = {
    position: () => position,
    write: async (part) => {
      parts.push(Buffer.from(part));
      position += BigInt(part.length);
    },
  };
  const compressChunk =
    compression && ((data) => ({ compression, compressedData: filter(compression, "-c")(data) }));
  const writer = new McapWriter({ writable, compressChunk, ...options });
  await writer.start({ profile: "ros2", library: "another maker" });
  const schemaId = await writer.registerSchema({
    name: "std_msgs/msg/String",
    encoding: "ros2msg",
    data: Buffer.from("string data"),
  });
  await writer.addAttachment({
    name: "map",
    logTime: 0n,
    createTime: 0n,
    mediaType: "text/plain",
    data: Buffer.from("a map"),
  });
  const channels = {};
  for (const [topic, time, hex] of messages) {
    const channel = { topic, schemaId, messageEncoding: "cdr", metadata: new Map() };
    channels[topic] ??= await writer.registerChannel(channel);
    await writer.addMessage({
      channelId: channels[topic],
      sequence: 0,
      logTime: BigInt(time),
      publishTime: BigInt(time),
      data: Buffer.from(hex, "hex"),
    });
  }
  await writer.end();
  fs.writeFileSync(path, Buffer.concat(parts));
}

const [verb, path] = process.argv.slice(2);
verb === "read" ? read(path) : write(path, JSON.parse(fs.readFileSync(0, "utf8")));
