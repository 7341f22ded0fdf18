//! A file that is replaced only by a whole one.
//!
//! The new text goes to a draft beside the old file, and takes its name at the end. Where there is
//! no old file, the draft has that name from the start, so that a long table can be watched.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// Names for a stream that is already open, which must be written even if it is a plain file.
const STREAMS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

pub struct WholeFile {
    path: PathBuf,
    /// What is being written. A plain file is not opened until there is something to write.
    file: Option<File>,
    /// It is removed unless the writing is finished.
    draft: Option<TempPath>,
}

impl WholeFile {
    /// Fails at once if the path cannot be written, and changes nothing.
    pub fn open(path: &Path) -> io::Result<Self> {
        let is_new = !path.exists();
        let is_stream = STREAMS.iter().any(|stream| path.starts_with(stream));
        let file = File::options().append(true).create(true).open(path)?;
        if is_stream || !file.metadata()?.is_file() {
            return Ok(Self { path: path.into(), file: Some(file), draft: None });
        }
        // A symbolic link stays, and the file behind it is replaced.
        let path = path.canonicalize()?;
        if is_new {
            drop(file);
            fs::remove_file(&path)?;
        }
        Ok(Self { path, file: None, draft: None })
    }

    fn begin(&mut self) -> io::Result<File> {
        let (mut names, folder) = (tempfile::Builder::new(), self.path.with_file_name(""));
        names.prefix("chipgame-").suffix(".partial");
        let (file, draft) = match File::create_new(&self.path) {
            Ok(file) => (file, TempPath::try_from_path(&self.path)?),
            // An old file may be writable in a folder that is not.
            Err(_) => names.tempfile_in(folder).or_else(|_| names.tempfile())?.into_parts(),
        };
        self.draft = Some(draft);
        Ok(file)
    }

    /// Puts what was written in the old file's place.
    pub fn finish(mut self) -> io::Result<()> {
        let Some((file, mut draft)) = self.file.take().zip(self.draft) else { return Ok(()) };
        if *draft != *self.path {
            // A full disk may show only now.
            file.sync_data()?;
            if !has_same_access(&self.path, &file) || fs::rename(&draft, &self.path).is_err() {
                return overwrite(&self.path, file);
            }
        }
        draft.disable_cleanup(true);
        Ok(())
    }

    /// Keeps what was written without touching an old file, and says where if that is elsewhere.
    #[cfg(feature = "cli")]
    pub fn set_aside(self) -> Option<PathBuf> {
        self.draft?.keep().ok().filter(|draft| *draft != self.path)
    }
}

/// Gives the draft the old file's permissions, unless a renaming would still lose something: other
/// names, another owner or an access control list. Until then only its owner can read the draft.
#[cfg(target_os = "linux")]
fn has_same_access(old: &Path, draft: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |file: fs::Metadata| (file.nlink(), file.uid(), file.gid());
    let lists = [xattr::list(old), xattr::FileExt::list_xattr(draft)].into_iter().flatten();
    !lists.flatten().any(|name| name.as_encoded_bytes().starts_with(b"system."))
        && old.metadata().map(identity).ok() == draft.metadata().map(identity).ok()
        && old.metadata().and_then(|old| draft.set_permissions(old.permissions())).is_ok()
}

/// Other systems keep such lists where they cannot be seen from here.
#[cfg(not(target_os = "linux"))]
fn has_same_access(_: &Path, _: &File) -> bool {
    false
}

/// Copies the draft into the old file. The part that needs new space goes first, so that a full
/// disk or quota shows while the old contents are still whole.
fn overwrite(path: &Path, mut draft: File) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    let (old, new) = (file.metadata()?.len(), draft.metadata()?.len());
    let mut copy = |file: &mut File, from: u64, bytes: u64| {
        draft.seek(SeekFrom::Start(from))?;
        file.seek(SeekFrom::Start(from))?;
        io::copy(&mut Read::take(&draft, bytes), file).and_then(|_| file.sync_data())
    };
    copy(&mut file, old, new).inspect_err(|_| drop(file.set_len(old)))?;
    copy(&mut file, 0, old).and_then(|()| file.set_len(new))
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.file.take().map_or_else(|| self.begin(), Ok)?;
        self.file.insert(file).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
