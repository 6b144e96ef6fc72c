# shellcheck shell=bash
# Names everything that is missing at once, each with the command that installs it.

lacking=()
debian_packages=()

fail() {
  echo "error: $*" >&2
  exit 1
}

has() {
  command -v "$1" >/dev/null
}

# lack WHAT COMMAND
lack() {
  lacking+=("$1:"$'\n'"    $2")
}

# need_program PROGRAM DEBIAN_PACKAGE
need_program() {
  has "$1" || debian_packages+=("$2")
}

need_rust() {
  local least found
  least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "${root:?}/Cargo.toml")
  if ! has cargo; then
    if [[ -x $HOME/.cargo/bin/cargo ]]; then
      lack "cargo on the PATH" "source ~/.cargo/env"
    else
      lack "Rust $least or later" "curl --proto '=https' -sSf https://sh.rustup.rs | sh"
    fi
    return
  fi
  read -r _ found _ < <(rustc --version) || found=0
  printf '%s\n' "$least" "$found" | sort --check=quiet --version-sort ||
    lack "Rust $least or later" "rustup update stable && rustup default stable"
}

need_rust_checkers() {
  ! has cargo || { cargo fmt --version && cargo clippy --version; } &>/dev/null ||
    lack "rustfmt and clippy" "rustup component add rustfmt clippy"
}

need_compilers() {
  has cc && has c++ && has make || debian_packages+=(build-essential)
}

need_python() {
  local has_headers='import os, sys, sysconfig as s; sys.exit(not os.path.exists(s.get_path("include") + "/Python.h"))'
  python3 -c "$has_headers" 2>/dev/null || debian_packages+=(python3-dev)
  python3 -c 'import ensurepip, venv' 2>/dev/null || debian_packages+=(python3-venv)
}

# Ends the script if any need_* above found something missing.
insist() {
  if ((${#debian_packages[@]} > 0)); then
    lack "system packages (these are their names on Debian and Ubuntu)" \
      "sudo apt install ${debian_packages[*]}"
  fi
  ((${#lacking[@]} == 0)) || fail "this machine lacks$(printf '\n  %s' "${lacking[@]}")"
}
