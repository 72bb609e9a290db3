//! The top of a file, and its services.

use proto_syntax::Edition;

use super::checker::Checker;
use crate::resolver::{Named, Resolution, Scope, Use};
use crate::schema::features::Feature;
use crate::schema::options::Site;
use crate::schema::options::settings::{Settings, is_lite};
use crate::schema::{Item, Service};

const MAX_PACKAGE_BYTES: usize = 511;
pub(super) const MAX_PACKAGE_PARTS: usize = 101;

impl<'a> Checker<'a, '_> {
    pub(super) fn check_file(&mut self) {
        let package = self.file.package();
        if package.len() > MAX_PACKAGE_BYTES || package.split('.').count() > MAX_PACKAGE_PARTS {
            self.error("LIMIT_EXCEEDED", self.package_offset(), format_args!("a package name may have at most {MAX_PACKAGE_BYTES} characters and {MAX_PACKAGE_PARTS} parts"));
        }
        if self.edition == Edition::Proto2 && !self.states_syntax() {
            self.warning(
                "SYNTAX_MISSING",
                self.start,
                "no `syntax` or `edition` is stated, so this file is proto2",
            );
        }
        self.check_import_kinds();
        self.check_options(Site::of(Item::File(self.file)));
        if !self.has_editions() {
            return;
        }
        let settings = Settings::of(Item::File(self.file));
        if Feature::FieldPresence.of(self.syntax, &[], None) == "LEGACY_REQUIRED" {
            self.error("FEATURE_INVALID", self.start, "`features.field_presence = LEGACY_REQUIRED` cannot be a file's default; set it on each field");
        }
        if settings.is_true("java_string_check_utf8") {
            self.error("OPTION_NOT_ALLOWED", self.start, "editions have no option `java_string_check_utf8`; use `features.(pb.java).utf8_validation`");
        }
    }

    pub(super) fn states_syntax(&self) -> bool {
        self.syntax.source()[self.start as usize..].starts_with("syntax")
    }

    pub(super) fn package_offset(&self) -> u32 {
        self.syntax
            .tree()
            .package
            .map_or(self.start, |name| name.0.start)
    }

    pub(super) fn check_service(&mut self, service: Service<'a>) {
        self.check_options(Site::of(Item::Service(service)));
        let file_settings = Settings::of(Item::File(self.file));
        let generic = ["cc_generic_services", "java_generic_services"]
            .into_iter()
            .find(|name| file_settings.is_true(name));
        if let Some(option) = generic.filter(|_| is_lite(self.file)) {
            self.error("LITE_RUNTIME_CONFLICT", service.syntax.name.start, format_args!("a file with `optimize_for = LITE_RUNTIME` and `{option} = true` cannot have services; remove one of the options"));
        }
        let scope = Scope::of_service(service);
        for method in service.methods() {
            self.check_options(Site::of(Item::Method(method)));
            for name in [method.syntax.input.message, method.syntax.output.message] {
                // Unlike a field, a method may use the entry type of a map.
                if !matches!(
                    self.look_up(scope, self.syntax.name(name), Use::Message),
                    Resolution::Found(Named::MapEntry(_))
                ) && let Some(message) = self.resolve(scope, name, Use::Message)
                {
                    self.check_access(message, name.0.start);
                }
            }
        }
    }
}
