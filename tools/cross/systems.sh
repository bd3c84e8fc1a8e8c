# "tools/dev on SYSTEM": floe on the systems that boards have. tools/dev reads this file.

# Debian roots

# new_root DIRECTORY RELEASE: a minimal Debian, with the last commit in /floe.
new_root() {
    need_packages debootstrap debian-archive-keyring git
    as_root rm -rf --one-file-system "$1"
    as_root debootstrap --variant=minbase "$2" "$1"
    as_root mkdir "$1/floe"
    git archive HEAD | as_root tar -x -C "$1/floe"
}

# in_root DIRECTORY COMMAND...: its mounts end with it. It is no chroot, since the kernel refuses
# user namespaces in one.
in_root() {
    as_root unshare --mount bash -ec '
        mount --bind "$0" "$0"
        cd "$0"
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        mount -t tmpfs -o mode=1777 tmpfs dev/shm
        pivot_root . mnt
        hash -r
        umount --lazy /mnt
        cd /floe
        exec env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"' "$@"
}

on_debian13() {
    new_root build-debian13 trixie
    in_root "$PWD/build-debian13" tools/dev demo
    in_root "$PWD/build-debian13" tools/dev test "$@"
}

on_debian11() {
    local root=$PWD/build-debian11 package
    new_root "$root" bullseye
    if in_root "$root" tools/dev demo; then die "Debian 11's Meson was not refused."; fi
    # What a user would get from pip and the wraps. These are the same on every processor.
    (cd "$root/tmp" && apt-get download meson libtoml11-dev libcli11-dev)
    for package in "$root"/tmp/*.deb; do as_root dpkg-deb --extract "$package" "$root"; done
    in_root "$root" meson setup build "${one_off[@]}" -Dtests=false --wrap-mode=nodownload
    in_root "$root" tools/dev demo
    in_root "$root" meson setup build-static "${one_off[@]}" -Doptimization=0 -D{tools,tests,examples}=false \
        -Ddefault_library=static -Dcpp_link_args=-static
    in_root "$root" sh -ec 'ninja -C build-static; build-static/tools/floe-selftest'
    in_root "$root" tools/dev test "$@"
}

# Other C libraries

# It is also the oldest compiler and Boost.
on_glibc2.17() {
    need_micromamba
    need_packages meson ninja-build pkg-config
    local prefix=$PWD/build-glibc2.17-prefix platform
    fetch "$prefix" sysroot_linux-64=2.17 gxx_linux-64=8.5 boost-cpp=1.65.1 \
        libacl toml11 cli11 nlohmann_json eigen=3.4
    for platform in linux posix; do
        in_prefix "$prefix" "build-glibc2.17-$platform" \
            "$prefix/bin/x86_64-conda-linux-gnu-g++" "-Dplatform=$platform" -Dtests=false
        ninja -C "build-glibc2.17-$platform"
        "build-glibc2.17-$platform/tools/floe-selftest"
    done
    "$prefix/bin/x86_64-conda-linux-gnu-g++" -std=c++17 -Wall -Wextra -Werror -Iinclude \
        -isystem "$prefix/include/eigen3" -c test/embedding/specimens.cpp -o /dev/null
}

on_musl() {
    need_micromamba
    need_packages pkg-config
    local prefix=$PWD/build-musl-prefix
    fetch "$prefix" zig=0.13 libboost-headers toml11 catch2=2 meson
    PATH=$prefix/bin:$PATH # Only a recent Meson knows Zig's linker.
    in_prefix "$prefix" build-musl "$prefix/bin/zig c++ -target x86_64-linux-musl" \
        -Ddefault_library=static -Dtools=false -Doptimization=1 -Dcpp_link_args=-static \
        -Dwerror=false # Meson would pass --fatal-warnings, which that linker refuses.
    ninja -C build-musl tools/floe-selftest
    build-musl/tools/floe-selftest
    exec meson test -C build-musl --print-errorlogs --no-suite programs --no-suite embedding --no-suite c "$@"
}

# Another kernel

# unpack_arm64 DIRECTORY: the kernel and the shell of Debian 11 for aarch64.
unpack_arm64() {
    local root=$PWD/build-aarch64-debian11 package
    [[ -d $root ]] || new_root "$root" bullseye
    in_root "$root" sh -ec 'dpkg --add-architecture arm64; apt-get update; cd /tmp
        kernel=$(apt-cache depends linux-image-arm64:arm64 | sed -n "s/^ *Depends: //p")
        apt-get download "$kernel" busybox-static:arm64'
    for package in "$root"/tmp/*.deb; do dpkg-deb --extract "$package" "$1"; done
}

# The arguments are commands to run there, such as "crash-test storm". KERNEL names another image.
on_linux5.10() {
    need_packages qemu-system-arm cpio
    build_across aarch64
    local machine=$PWD/build-aarch64/machine
    [[ -d $machine/debian ]] || { mkdir -p "$machine" && unpack_arm64 "$machine/debian"; }

    rm -rf "$machine/root"
    mkdir -p "$machine"/root/{bin,dev,etc,lib,proc,sys,tmp}
    cp tools/cross/init "$machine/root"
    cp "$machine/debian/bin/busybox" build-aarch64/test/*-test \
        build-aarch64/tools/floe-selftest "$machine/root/bin"
    cp -d /usr/aarch64-linux-gnu/lib/*.so.* build-aarch64/lib/libfloe.so.0{,.*.[0-9]} "$machine/root/lib"
    # The crash tests come last, since they take twenty minutes.
    (($# > 0)) || set -- floe-selftest $(ls build-aarch64/test | grep -e '-test$' | grep -v crash) crash-test
    printf '%s\n' "$@" >"$machine/root/commands"
    (cd "$machine/root" && find . | cpio --quiet --create --format=newc --owner=0:0) >"$machine/initrd"

    # The tests that single-step need the atomics of Armv8.1, which this processor has.
    qemu-system-aarch64 -machine virt -cpu cortex-a76 -smp 2 -m 6G -nic none -nographic -no-reboot \
        -kernel "${KERNEL:-$(echo "$machine"/debian/boot/vmlinuz-*)}" -initrd "$machine/initrd" \
        -append 'console=ttyAMA0 quiet panic=-1' </dev/null | tee "$machine/console"
    grep -q '^every command passed' "$machine/console" || die "see $machine/console"
}
