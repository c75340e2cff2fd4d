#!/bin/sh
# packaging/deb.sh BUILD: makes BUILD/weft_VERSION_ARCHITECTURE.deb from a build for /usr.
set -eu
build=$(realpath "$1")
work=$build/deb
root=$work/debian/weft
rm -rf "$work"
meson install -C "$build" --quiet --strip --destdir "$root"
mkdir -p "$root/DEBIAN"
cp LICENSE "$root/usr/share/doc/weft/copyright"
echo 'Source: weft' >"$work/debian/control"
version=$("$build/weft" --version | cut -d' ' -f2)
needs() {
    (cd "$work" && dpkg-shlibdeps -O --ignore-missing-info -l"$root/usr/lib" "$@" 2>/dev/null) |
        sed 's/^shlibs:Depends=//'
}
# It is loaded only on demand, as is the libavfilter that it depends on, so no scan finds it.
cameras=libavdevice$(pkg-config --modversion libavdevice | cut -d. -f1)
plugin=$(find "$root" -name libgstweft.so)
cat >"$root/DEBIAN/control" <<END
Package: weft
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The weft project
Section: graphics
Priority: optional
Depends: $(needs "$root/usr/bin/weft" "$root/usr/bin/weft-view" "$root"/usr/lib/libweft*.so \
    ${plugin:+"$plugin"})
Recommends: $cameras
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Description: seamless panoramas from several cameras, in real time
 The command, the viewer, the GStreamer element, and the libraries with their headers.
END
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
dpkg-deb --root-owner-group -Zgzip --build "$root" "$build"
