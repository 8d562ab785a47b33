"""The Qt windows. They only draw events and pass on what the user does."""
