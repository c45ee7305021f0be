"""What people read: feedback pages, the class report and LMS files. Made from the records alone."""
