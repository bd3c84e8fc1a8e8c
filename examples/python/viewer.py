"""Shows the C++ camera's frames in the terminal. It declares no type, and copies no frame."""

import floe

SHADES = " .:*#"


def main() -> None:
    node = floe.Participant.join("viewer")
    frames = node.subscriber("camera/front", floe.keep_latest(1))
    while sample := frames.take(timeout=10):
        pixels = sample.value["pixels"]  # A read-only view of the shared bytes.
        row = pixels[len(pixels) // 2, ::32].mean(axis=1)
        picture = "".join(SHADES[int(level) * len(SHADES) // 256] for level in row)
        print(f"frame {sample.value['number']:2} |{picture}|")
        if sample.value["number"] == 10:  # The camera's last.
            break


if __name__ == "__main__":
    main()
