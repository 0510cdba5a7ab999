//! The imports, as `watz.h` and `wasi_ra.h` declare them. Those that take no raw pointer are safe.

use std::ffi::c_char;

#[repr(C)]
#[derive(Debug, Default)]
pub struct Secret {
    pub handle: u32,
    pub version: u32,
    pub size: u64,
}

#[link(wasm_import_module = "watz")]
unsafe extern "C" {
    pub fn secret_open(name: *const u8, size: usize, secret: &mut Secret) -> u32;
    pub fn secret_read(handle: u32, buffer: *mut u8, capacity: usize, size: &mut usize) -> u32;
    pub safe fn secret_close(handle: u32) -> u32;
    pub fn secret_version(name: *const u8, size: usize, version: &mut u32) -> u32;
    pub fn quote_read(quote: u32, buffer: *mut u8, capacity: usize, size: &mut usize) -> u32;
    pub fn publish(data: *const u8, size: usize) -> u32;
    pub safe fn health(healthy: u32) -> u32;
    pub safe fn verified_time(nanoseconds: &mut u64) -> u32;

    pub fn connect(address: *const u8, size: usize, flags: u32, fd: &mut i32) -> i32;
    pub fn listen(address: *const u8, size: usize, fd: &mut i32) -> i32;
    pub fn stream_open(name: *const u8, size: usize, flags: u32, fd: &mut i32) -> i32;
}

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    pub fn wasi_ra_net_handshake(
        host: *const c_char,
        key_x: *const u8,
        key_x_size: usize,
        key_y: *const u8,
        key_y_size: usize,
        anchor: *mut u8,
        anchor_size: usize,
        context: &mut u32,
    ) -> u32;
    pub fn wasi_ra_collect_quote(anchor: *const u8, size: usize, quote: &mut u32) -> u32;
    pub safe fn wasi_ra_net_send_quote(context: u32, quote: u32) -> u32;
    pub fn wasi_ra_net_receive_data(context: u32, buffer: *mut u8, size: &mut usize) -> u32;
    pub safe fn wasi_ra_net_dispose(context: u32) -> u32;
    pub safe fn wasi_ra_dispose_quote(quote: u32) -> u32;
}
