//! The closed vocabularies of the SMI. A table stores a variant as its position.

use net_model::word_enum;

word_enum! {
    /// What a name stands for.
    Kind {
        Scalar = "scalar",
        Table = "table",
        Row = "row",
        Column = "column",
        Notification = "notification",
        Conformance = "conformance",
        Node = "node",
    }
}

word_enum! {
    Access {
        NotAccessible = "not-accessible",
        AccessibleForNotify = "accessible-for-notify",
        ReadOnly = "read-only",
        ReadWrite = "read-write",
        ReadCreate = "read-create",
        WriteOnly = "write-only",
    }
}

word_enum! {
    /// The statuses are ordered from most to least in use.
    Status {
        Current = "current",
        Mandatory = "mandatory",
        Optional = "optional",
        Deprecated = "deprecated",
        Obsolete = "obsolete",
    }
}

word_enum! {
    /// The type that a textual convention comes down to.
    BaseType {
        Integer = "INTEGER",
        Unsigned32 = "Unsigned32",
        Counter32 = "Counter32",
        Counter64 = "Counter64",
        Gauge32 = "Gauge32",
        TimeTicks = "TimeTicks",
        IpAddress = "IpAddress",
        OctetString = "OCTET STRING",
        ObjectIdentifier = "OBJECT IDENTIFIER",
        Bits = "BITS",
        Opaque = "Opaque",
    }
}
