//! Reads and sets a file's security descriptor, as text in SDDL.

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSecurityDescriptorToStringSecurityDescriptorW, ConvertStringSecurityDescriptorToSecurityDescriptorW,
    SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetFileSecurityW, OWNER_SECURITY_INFORMATION, SetFileSecurityW,
};

/// The file's owner and its list of rights.
pub(super) fn of(path: &Path) -> io::Result<String> {
    // A list of rights is at most 64 KiB long. Words keep the buffer aligned.
    let mut buffer = vec![0_u64; 1 << 14];
    let size = size_of_val(buffer.as_slice()) as u32;
    let descriptor = buffer.as_mut_ptr().cast();
    let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    let mut text = null_mut();
    let mut length = 0;
    // SAFETY: the path ends in a zero, and the buffer has `size` bytes. The second call allocates `length` units of
    // text, which are copied before they are freed.
    unsafe {
        succeeded(GetFileSecurityW(wide(path.as_os_str()).as_ptr(), parts, descriptor, size, &mut length))?;
        succeeded(ConvertSecurityDescriptorToStringSecurityDescriptorW(
            descriptor,
            SDDL_REVISION_1,
            parts,
            &mut text,
            &mut length,
        ))?;
        let sddl = String::from_utf16_lossy(std::slice::from_raw_parts(text, length as usize));
        LocalFree(text.cast());
        Ok(sddl.split('\0').next().unwrap_or_default().to_owned())
    }
}

/// Replaces the file's list of rights, and leaves its owner.
pub(super) fn set(path: &Path, sddl: &str) -> io::Result<()> {
    let text = wide(sddl.as_ref());
    let mut descriptor = null_mut();
    // SAFETY: both texts end in a zero. The first call allocates the descriptor, which is freed after its one use.
    unsafe {
        succeeded(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            text.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor,
            null_mut(),
        ))?;
        let set = succeeded(SetFileSecurityW(wide(path.as_os_str()).as_ptr(), DACL_SECURITY_INFORMATION, descriptor));
        LocalFree(descriptor);
        set
    }
}

fn wide(text: &OsStr) -> Vec<u16> {
    text.encode_wide().chain([0]).collect()
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
