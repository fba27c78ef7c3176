# Shared by the scripts in bin/ and .ci/. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${DELTA_CLONE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/trino-delta-clone}

# Java takes the encoding of file names from the locale.
if [[ $(locale charmap 2>/dev/null) != UTF-8 ]]; then
    export LC_ALL=C.UTF-8
fi

fail() {
    echo "$*" >&2
    exit 1
}

# Prints the home of a JDK 25, or nothing.
find_jdk() {
    local on_path='' home
    if command -v javac >/dev/null; then
        on_path=$(dirname "$(dirname "$(readlink -f "$(command -v javac)")")")
    fi
    for home in "${JAVA_HOME:-}" "$on_path" /usr/lib/jvm/* /opt/java/* \
            /Library/Java/JavaVirtualMachines/*/Contents/Home /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
            "$HOME"/.sdkman/candidates/java/* "$HOME"/.jdks/* "$tools/jdk/lib/jvm"; do
        if [[ -x $home/bin/javac ]] && grep -qs '^JAVA_VERSION="25[."]' "$home/release"; then
            echo "$home"
            return
        fi
    done
}

use_jdk() {
    JAVA_HOME=$(find_jdk)
    [[ -n $JAVA_HOME ]] || fail "Trino 483 needs JDK 25, and none was found. Install one (for example Temurin, from https://adoptium.net) and set JAVA_HOME to it."
    export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH
}

maven() {
    (cd "$root" && ./mvnw --batch-mode --no-transfer-progress "$@")
}

# Usage: conda_create FOLDER PACKAGES...
conda_create() {
    command -v micromamba >/dev/null || fail "micromamba is needed to install $1: see https://mamba.readthedocs.io"
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

install_conda() {
    conda_create "$2" --file "$1"
}

install_jars() {
    maven --quiet --file "$1" dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$2"
}

# Usage: install_part INSTALLER LIST NAME
# Installs again only when the list of packages has changed. Its copy is made last, as proof that the part is whole.
install_part() {
    local installer=$1 list=$root/$2 folder=$tools/$3
    if cmp -s "$list" "$folder/installed"; then
        return
    fi
    echo "Installing $folder" >&2
    mkdir -p "$tools"
    rm -rf "$folder"
    "$installer" "$list" "$folder"
    cp "$list" "$folder/installed"
}
