//! The SNMP client and the `snmp` pollings, against simulated devices on loopback.

mod pollings;
mod rates;
mod requests;
mod support;
mod surveys;
mod v3;
mod walks;
