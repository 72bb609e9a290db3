//! The names for which an authority may issue (RFC 5280, section 4.2.1.10).

use std::mem::discriminant;

use x509_parser::prelude::{GeneralName, GeneralSubtree, X509Certificate, X509Name};

/// Whether the constraints of `authority` allow the names of `issued`, which is below it in a chain.
pub(super) fn allows(
    authority: &X509Certificate<'_>,
    issued: &X509Certificate<'_>,
    is_server: bool,
) -> bool {
    let (constraints, alternatives) = match (
        authority.name_constraints(),
        issued.subject_alternative_name(),
    ) {
        (Ok(None), _) => return true,
        (Ok(Some(constraints)), Ok(alternatives)) => (constraints.value, alternatives),
        _ => return false,
    };
    let mut names = alternatives.map_or_else(Vec::new, |it| it.value.general_names.clone());
    // OpenSSL takes a CN for a host name if it has a dot, and no alternative name is one.
    if is_server && !names.iter().any(|it| matches!(it, GeneralName::DNSName(_))) {
        let common_names = (issued.subject().iter_common_name()).filter_map(|it| it.as_str().ok());
        let hosts = common_names.filter(|it| it.contains('.') && !it.contains(' '));
        names.extend(hosts.map(GeneralName::DNSName));
    }
    if issued.subject().iter().next().is_some() {
        names.push(GeneralName::DirectoryName(issued.subject().clone()));
    }
    names.iter().all(|name| {
        let verdicts = |subtrees: &Option<Vec<GeneralSubtree<'_>>>| -> Vec<_> {
            let bases = subtrees.iter().flatten().map(|it| &it.base);
            let of_its_kind = bases.filter(|base| discriminant(*base) == discriminant(name));
            of_its_kind.map(|base| is_within(name, base)).collect()
        };
        let permitted = verdicts(&constraints.permitted_subtrees);
        let excluded = verdicts(&constraints.excluded_subtrees);
        (permitted.is_empty() || permitted.contains(&Some(true)))
            && excluded.iter().all(|it| *it == Some(false))
    })
}

/// The answer is `None` for a kind of name that a database's certificate has no use for.
fn is_within(name: &GeneralName<'_>, base: &GeneralName<'_>) -> Option<bool> {
    use GeneralName::{DNSName, DirectoryName, IPAddress};
    Some(match (name, base) {
        (DNSName(name), DNSName(base)) => {
            let (name, base) = (name.to_ascii_lowercase(), base.to_ascii_lowercase());
            name.strip_suffix(&base).is_some_and(|rest| {
                rest.is_empty() || rest.ends_with('.') || base.is_empty() || base.starts_with('.')
            })
        }
        (IPAddress(address), IPAddress(base)) => {
            let (network, mask) = base.split_at(base.len() / 2);
            let mut octets = address.iter().zip(network).zip(mask);
            address.len() == network.len() && octets.all(|((a, b), mask)| (a ^ b) & mask == 0)
        }
        (DirectoryName(name), DirectoryName(base)) => parts(name).starts_with(&parts(base)),
        _ => return None,
    })
}

fn parts(name: &X509Name<'_>) -> Vec<(String, Vec<u8>)> {
    let attributes = name.iter_attributes();
    let parts = attributes.map(|it| (it.attr_type().to_id_string(), it.as_slice()));
    (parts.map(|(kind, value)| (kind, value.to_ascii_lowercase()))).collect()
}
