//! IPv4 and IPv6 addresses, networks and from-to ranges.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;

/// The first and the last address. An IPv4 address is held as its IPv6 mapping, so both spellings are one address.
pub type Addresses = RangeInclusive<u128>;

/// Where IPv4 lies among IPv6 addresses.
pub const IPV4: Addresses = 0xFFFF_0000_0000..=0xFFFF_FFFF_FFFF;

/// Reads `10.0.0.0/8`, `10.0.0.0/255.0.0.0`, `10.0.0.1-10.0.0.9` or `10.0.0.1-9`, and the like in IPv6.
pub fn range(text: &str) -> Option<Addresses> {
    if let Some((base, prefix)) = text.split_once('/') {
        return network(base.parse().ok()?, prefix);
    }
    let (first, last) = text.split_once("..").or_else(|| text.split_once('-'))?;
    let first: IpAddr = first.trim().parse().ok()?;
    let last = match last.trim().parse::<u8>() {
        Ok(octet) if first.is_ipv4() => number(first) & !0xFF | u128::from(octet),
        _ => number(last.trim().parse().ok().filter(|last: &IpAddr| last.is_ipv4() == first.is_ipv4())?),
    };
    (number(first) <= last).then_some(number(first)..=last)
}

/// One address with nothing around it.
pub fn single(text: &str) -> Option<Addresses> {
    text.parse().ok().map(|address| number(address)..=number(address))
}

/// What a cell names: a range, or an address with or without its port or interface.
pub(crate) fn in_cell(text: &str) -> Option<Addresses> {
    if let Ok(socket) = text.parse::<SocketAddr>() {
        return Some(number(socket.ip())..=number(socket.ip()));
    }
    single(text.split('%').next()?).or_else(|| range(text))
}

/// The network around `base`. `prefix` is a length or, in IPv4, a mask.
fn network(base: IpAddr, prefix: &str) -> Option<Addresses> {
    let width: u32 = if base.is_ipv4() { 32 } else { 128 };
    let length = match prefix.parse::<Ipv4Addr>().map(u32::from) {
        Ok(mask) if base.is_ipv4() && mask.leading_ones() == mask.count_ones() => mask.count_ones(),
        _ => prefix.parse().ok()?,
    };
    let host_bits = width.checked_sub(length)?;
    let hosts = u128::MAX.checked_shr(128 - host_bits).unwrap_or(0);
    Some(number(base) & !hosts..=number(base) | hosts)
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().into(),
        IpAddr::V6(address) => address.into(),
    }
}
