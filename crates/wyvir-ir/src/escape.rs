//! How names and strings, which may hold any bytes, are spelled in LLVM's assembly.

/// Appends a number in decimal.
#[inline]
pub(crate) fn write_number(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Appends `bytes` as they stand between double quotes.
pub fn write_escaped(out: &mut Vec<u8>, bytes: &[u8]) {
    const HEX: &[u8; 16] = b"0123456789ABCDEF";
    for &byte in bytes {
        match byte {
            b'\\' => out.extend_from_slice(br"\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte),
            _ => out.extend([b'\\', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]),
        }
    }
}

/// Appends `bytes` in double quotes.
pub fn write_quoted(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    write_escaped(out, bytes);
    out.push(b'"');
}

/// Appends a name without its sigil, in quotes if it needs them.
pub fn write_name(out: &mut Vec<u8>, name: &[u8]) {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'_');
    if name.first().is_some_and(|first| !first.is_ascii_digit()) && name.iter().all(plain) {
        out.extend_from_slice(name);
    } else {
        write_quoted(out, name);
    }
}

/// A name with its sigil, for a message.
///
/// ```
/// assert_eq!(wyvir_ir::escape::spell_name('@', b"a b"), r#"@"a b""#);
/// ```
pub fn spell_name(sigil: char, name: &[u8]) -> String {
    let mut out = Vec::new();
    write_name(&mut out, name);
    format!("{sigil}{}", String::from_utf8_lossy(&out))
}
